import { choices } from "./choices.js"

export const keys = "a number rates and moves on"

export function draw({ dimension, name, given }) {
  const { anchors } = dimension
  const words = dimension.lower_is_better ? ["best", "worst"] : ["worst", "best"]
  const ends = [anchors[0], anchors.at(-1)].map((text, k) => text.split(":")[0] || words[k])
  const points = anchors.map((hint, k) => ({ value: k + 1, label: k + 1, keys: String(k + 1), hint }))
  return choices(name, given, points, `1: ${ends[0]} · ${anchors.length}: ${ends[1]}`)
}
