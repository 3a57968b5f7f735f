"""The lessons and a small `compare` as pages that need no server: every state is worked out beforehand."""
