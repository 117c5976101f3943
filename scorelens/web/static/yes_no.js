import { choices } from "./choices.js"

export const keys = "Y yes · N no"

export const draw = ({ name, given }) =>
  choices(name, given, [
    { value: 1, label: "Yes", keys: "y1" },
    { value: 0, label: "No", keys: "n2" },
  ])
