from streamlit.testing.v1 import AppTest

from scorelens.teaching.playground import PlaygroundState


def playground():
    import streamlit as st

    from components.playground import editor
    from components.shell import live

    polled = st.button("Poll")
    live.watch(60, lambda: polled)
    live.begin_page()
    editor.texts(editor.current_state())
    editor.update_address()


def test_an_address_that_is_out_of_date_undoes_no_edit():
    page, old = AppTest.from_function(playground, default_timeout=30), PlaygroundState(("old",)).to_link()

    def references_after(step):
        page.query_params["s"] = old
        step.run()
        return page.session_state["playground"].references

    assert references_after(page) == ("old",)
    assert references_after(page.text_area[0].set_value("new")) == ("new",)
    assert references_after(page.text_area[1].set_value("a second edit at once")) == ("new",)
    assert references_after(page.button[0].click()) == ("new",)
    assert references_after(page) == ("old",)  # the browser's Back button
