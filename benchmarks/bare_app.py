"""The least that a Streamlit page can do with a text box and a table: the floor for the Playground's waits."""

import html

import streamlit as st

typed = html.escape(st.text_area("Candidate A"))
st.html(f'<table class="sl-grid"><tr><td>BLEU</td><td class="sl-tokens">{typed}</td></tr></table>')
