import panel as pn
from markupsafe import Markup

from explorer.pages.panes import html
from explorer.pages.shell import frame


def test_a_page_does_not_follow_what_other_visitors_do():
    template = frame("compare", "Title", None, html())
    template.get_root()
    with pn.util.edit_readonly(pn.state):
        pn.state.busy = True
        followed = template.busy
        pn.state.busy = False
    assert not followed


def test_markup_is_sent_like_any_other_text():
    text = "<b>1 &lt; 2</b>"
    assert html(Markup(text)).get_root().text == pn.pane.HTML(text).get_root().text
