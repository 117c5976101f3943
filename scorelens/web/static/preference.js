// The answer is the first output's share of the win.

import { choices } from "./choices.js"

export const keys = "1 for A · 2 for B · T tie"
export const isAboutAPair = true

export const draw = ({ name, given }) =>
  choices(name, given, [
    { value: 1, label: "A", keys: "1" },
    { value: 0.5, label: "Tie", keys: "t" },
    { value: 0, label: "B", keys: "2" },
  ])
