"""A profile's parameters, with changes written as for `--set`."""

from rlclaims.pipeline import params, workspace


def sections(profile, *settings):
    return params.validate(workspace.profile_params(profile, settings), profile)
