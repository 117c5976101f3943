"""What did I load, and was it read correctly?"""

import streamlit as st

from components import library, navigation, text, workspace
from scorelens.storage import Database

workspace.header("Data")
library.new_evaluation(destination="Scores")

st.subheader("Or start from an example", anchor=False)
if workspace.example_buttons():
    navigation.go("Scores")

st.subheader("Saved evaluations", anchor=False)
library.saved_evaluations()
text.note(
    f"Your data is kept in {Database.default().location} and goes nowhere else, "
    "unless you run a model judge or a cluster that you have set up."
)
