// One question about one output. `answer()` is undefined until it is answered, and null for "cannot judge".

import { make, words } from "./dom.js"

const CANNOT_JUDGE = "0"

export function question(dimension, name, given) {
  const anchor = words("div", "", "anchor")
  const ends = [dimension.anchors[0], dimension.anchors.at(-1)].map((text, k) => text.split(":")[0] || ["worst", "best"][k])
  const values = [...dimension.anchors.map((_, k) => String(k + 1)), CANNOT_JUDGE]
  const inputs = values.map((value) =>
    make("input", { type: "radio", name, value, checked: given !== undefined && String(given ?? CANNOT_JUDGE) === value }),
  )
  const labels = inputs.map((input) =>
    make("label", {}, input, make("span", { textContent: input.value === CANNOT_JUDGE ? "Cannot judge" : input.value })),
  )
  const legend = make("legend", { dir: "auto" }, make("b", { textContent: `${dimension.name}. ` }), dimension.question)
  const element = make("fieldset", {}, legend, make("div", { className: "points" }, ...labels), anchor)
  const picked = () => inputs.find((input) => input.checked)
  const describe = (input = picked()) => {
    anchor.textContent = dimension.anchors[input?.value - 1] || `1: ${ends[0]} · ${dimension.anchors.length}: ${ends[1]}`
  }
  inputs.forEach((input) => (input.onmouseenter = () => describe(input)))
  element.onmouseleave = element.onchange = () => describe()
  describe()
  return {
    element,
    answer: () => picked() && (Number(picked().value) || null),
    // Returns whether the key answers the question.
    press: (key) => {
      const input = inputs.find((option) => option.value === key)
      input?.click()
      return Boolean(input)
    },
  }
}
