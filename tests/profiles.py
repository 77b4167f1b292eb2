"""A profile's parameters, with changes written as for `--set`."""

from rlclaims.pipeline import workspace


def sections(profile, *settings):
    return workspace.profile_sections(profile, settings)
