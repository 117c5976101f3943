// A question on a card. Each kind's script has its `keys`, and `draw`, which returns:
//   controls: its elements
//   answer(): undefined until it is answered, and null for "cannot judge"
//   press(key, target, shift): "answered" to move on, "handled" to stay, or nothing if the key is not its own

import { make } from "./dom.js"
import * as labels from "./labels.js"
import * as option from "./option.js"
import * as preference from "./preference.js"
import * as scale from "./scale.js"
import * as slider from "./slider.js"
import * as spans from "./spans.js"
import * as written from "./written.js"
import * as yes_no from "./yes_no.js"

export const KINDS = { scale, yes_no, slider, preference, spans, labels, option, written }

export function question(dimension, name, given, text) {
  const drawn = KINDS[dimension.kind].draw({ dimension, name, given, text })
  const title = dimension.name === "mqm" ? "errors" : dimension.name // raters need not know the scheme
  const legend = make("legend", { dir: "auto" }, make("b", { textContent: `${title}. ` }), dimension.question)
  return { ...drawn, title, element: make("fieldset", { className: dimension.kind }, legend, ...drawn.controls) }
}
