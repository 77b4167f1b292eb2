"""Importing this package registers `Crafter-v0` and `Waypoints1-v0` to `Waypoints4-v0`."""

import gymnasium

gymnasium.register("Crafter-v0", "rlclaims.envs.crafter:Crafter")
for _number in range(1, 5):
    gymnasium.register(
        f"Waypoints{_number}-v0", "rlclaims.envs.waypoints:Waypoints", kwargs={"grid": _number}
    )
