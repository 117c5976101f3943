// A conversation, as the Outputs page, the changed items and a rater's card all show it.

import { make, words } from "./dom.js"

const SPEAKERS = { system: "System prompt", user: "User", assistant: "Assistant" }
const LONG = 240 // characters of a call or a result, beyond which it is folded
const GLIMPSE = 90

const has = (text, sought) => Boolean(sought) && text.toLowerCase().includes(sought.toLowerCase())

function marked(text, sought, className, tag = "div") {
  const element = words(tag, "", className)
  if (!has(text, sought)) return Object.assign(element, { textContent: text })
  const parts = text.split(new RegExp(`(${sought.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"))
  element.append(...parts.map((part, k) => (k % 2 ? make("mark", { textContent: part }) : part)))
  return element
}

function folded(title, text, sought, className) {
  const glimpse = words("span", text.slice(0, GLIMPSE), "glimpse")
  return make("details", { open: has(text, sought) }, make("summary", {}, title, glimpse), marked(text, sought, className))
}

function data(title, text, sought) {
  if (text.length > LONG) return folded(title, text, sought, "data")
  return make("div", {}, title, marked(text, sought, "data"))
}

function turnView([speaker, text, calls, name, failed, reasoning], number, sought) {
  const title = (label) => marked(label, sought, "speaker", "b")
  const element = make("li", { className: `turn ${speaker in SPEAKERS || speaker === "tool" ? speaker : "other"}` })
  if (speaker === "system") {
    element.append(folded(title(SPEAKERS.system), text, sought, "said"))
    return element
  }
  element.dataset.turn = number
  element.append(make("span", { className: "number", textContent: number }))
  if (speaker === "tool") {
    element.classList.toggle("failed", failed)
    element.append(data(title(`${name || "The tool"} ${failed ? "failed" : "returned"}`), text || "(nothing)", sought))
    return element
  }
  if (text || !calls.length) element.append(title(SPEAKERS[speaker] ?? speaker))
  if (reasoning) element.append(folded(title("Reasoning (not scored)"), reasoning, sought, "said"))
  if (text || !calls.length) element.append(marked(text || "(empty)", sought, "said"))
  element.append(...calls.map(([tool, given]) => data(title(`Assistant calls ${tool}`), given, sought)))
  return element
}

// Whatever matches the `sought` text is marked, and unfolded.
export function conversationView(turns, label, sought = "") {
  let number = 0
  const views = turns.map((turn) => turnView(turn, turn[0] === "system" ? 0 : ++number, sought))
  return make("ol", { className: "conversation", tabIndex: 0, ariaLabel: label }, ...views)
}
