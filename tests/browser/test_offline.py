import asyncio
import re

import pytest
from bokeh.util.token import generate_jwt_token, generate_session_id

from tests.browser.websocket import Client


@pytest.mark.slow
def test_a_session_that_its_websocket_opens_names_no_outside_stylesheet(server):
    """As when a slow browser connects after the server has discarded the session that was made for it."""
    client = asyncio.run(Client.with_token(server.url, generate_jwt_token(generate_session_id())))
    sheets = re.findall(r'"url":\s*"([^"]+\.css)', client.document)
    assert any(sheet.endswith("loading.css") for sheet in sheets)
    assert [sheet for sheet in sheets if "//" in sheet] == []
