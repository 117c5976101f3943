// Labels to tick. The answer also says which labels there were, since the list may grow.

import { changed, make, toggle, words } from "./dom.js"

// As in a review, 0 says that nothing is wrong. "Cannot judge" has no key here.
export const keys = "1 to 9 tick a label · 0 or N none of these"

export function draw({ dimension, given }) {
  const offered = dimension.labels.filter((label) => !label.merged_into && !label.is_removed)
  const partsOf = (label) => dimension.labels.filter((other) => other === label || other.merged_into === label.id).map(({ id }) => id)
  const seen = offered.flatMap(partsOf).sort()
  let answer = given
  const has = (label) => partsOf(label).some((id) => answer?.chosen.includes(id))
  const boxes = offered.map((label, k) => toggle(`${k < 9 ? `${k + 1}. ` : ""}${label.name}`, () => tick(label)))
  const none = toggle("None of these", () => give({ chosen: [], seen }))
  const unsure = toggle("Cannot judge", () => give(null))
  const show = () => {
    boxes.forEach((box, k) => (box.ariaPressed = has(offered[k])))
    none.ariaPressed = Boolean(answer) && !offered.some(has)
    unsure.ariaPressed = answer === null
  }
  const give = (next) => {
    answer = next
    show()
    changed(none)
  }
  const tick = (label) => {
    const others = dimension.several ? offered.filter((other) => other !== label && has(other)) : []
    const chosen = [...others, ...(has(label) ? [] : [label])].map(({ id }) => id).sort()
    give(chosen.length ? { chosen, seen } : undefined)
  }
  const rows = boxes.map((box, k) => make("div", { className: "label" }, box, words("span", offered[k].description)))
  show()
  return {
    controls: [make("div", { className: "choices" }, ...rows), make("div", { className: "row" }, none, unsure)],
    answer: () => answer,
    press: (key) => {
      const target = { n: none, 0: none }[key] ?? (/^[1-9]$/.test(key) && boxes[key - 1])
      if (!target) return
      target.click()
      return dimension.several && boxes.includes(target) ? "handled" : "answered"
    },
  }
}
