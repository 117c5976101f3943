from streamlit.testing.v1 import AppTest

from scorelens.teaching.scene import Scene


def playground():
    import streamlit as st

    from components import redraws, scene_editor

    if st.button("Poll"):
        redraws.request()
    redraws.begin_page()
    scene_editor.texts(scene_editor.current_scene())
    scene_editor.update_address()


def test_an_address_that_is_out_of_date_undoes_no_edit():
    page, old = AppTest.from_function(playground, default_timeout=30), Scene(("old",)).to_link()

    def references_after(step):
        page.query_params["s"] = old
        step.run()
        return page.session_state["scene"].references

    assert references_after(page) == ("old",)
    assert references_after(page.text_area[0].set_value("new")) == ("new",)
    assert references_after(page.text_area[1].set_value("a second edit at once")) == ("new",)
    assert references_after(page.button[0].click()) == ("new",)
    assert references_after(page) == ("old",)  # the browser's Back button
