from explorer.pages.shell import warm_up
from explorer.server.routes import register_routes, start_hosting

register_routes()


def on_server_loaded(server_context: object) -> None:
    start_hosting(server_context)
    warm_up()
