"""Before any other stage: write what each depends on, and keep the user's files safe."""

import sys

from rlclaims.errors import UserError
from rlclaims.pipeline.prepare import prepare

if __name__ == "__main__":
    try:
        try:
            prepare()
        except (KeyError, TypeError, AttributeError):
            from rlclaims.pipeline import params  # which is slow to import, but names the mistake

            params.load()
            raise
    except (UserError, OSError, SyntaxError) as error:
        sys.exit(f"error: {error}")
