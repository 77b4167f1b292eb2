#!/bin/sh
# Usage: reproduce PROFILE [STAGE]...
set -e
profile=$1
shift
python -m rlclaims.pipeline.follow "docker-$profile" "$profile"
cd "docker-$profile"
exec rlclaims run "$@"
