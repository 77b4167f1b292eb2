#!/bin/sh
# Usage: reproduce PROFILE [STAGE]...
set -e
profile=$1
shift
test -d "docker-$profile/.dvc" || rlclaims init "docker-$profile" --profile "$profile"
cd "docker-$profile"
exec rlclaims run "$@"
