"""What only a running server needs: the routes of live studies, and job scheduling."""
