from explorer.pages.shell import warm_up
from explorer.server.browsers import without_cookies
from explorer.server.routes import register_routes, start_hosting

register_routes()
process_request = without_cookies


def on_server_loaded(server_context: object) -> None:
    start_hosting(server_context)
    warm_up()
