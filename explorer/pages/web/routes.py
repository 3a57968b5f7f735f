"""What the released apps/app_hooks.py imports."""

from explorer.server.routes import register_routes, start_hosting

# That file calls `add_routes` once the server runs, which is too late to declare a route.
register_routes()
add_routes = start_hosting
