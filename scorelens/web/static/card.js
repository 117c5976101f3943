// One card: its texts and questions, its keys, and whether the answers in view are saved.

import { button, make, words } from "./dom.js"
import { question } from "./questions.js"

const KEYS = "Keys: a number rates and moves on · 0 cannot judge · ↑ ↓ · Enter saves · B back · S skip"

function passages(title, texts, kind = "") {
  return texts.flatMap((text, k) => [
    make("h2", { textContent: texts.length > 1 ? `${title} ${k + 1}` : title }),
    Object.assign(words("div", text || "(empty)", `passage ${kind}`), { tabIndex: kind ? -1 : 0 }),
  ])
}

function layOut(card, rubric, questions, footer) {
  const single = card.outputs.length === 1
  const scales = rubric.flatMap((dimension) => [
    words("b", dimension.name),
    make("ol", {}, ...dimension.anchors.map((text) => words("li", text))),
  ])
  const guide = make("details", {}, make("summary", { textContent: "What each point means" }), ...scales)
  const texts = (output, k) => [
    ...passages("Context", output.contexts),
    ...passages(single ? "Output to rate" : `Output ${k + 1}`, [output.text], "output"),
  ]
  const asked = (output) => questions.filter((q) => q.output === output.id).map((q) => q.element)
  const given = [
    ...passages("Source or question", card.source ? [card.source] : []),
    ...passages("Context", card.contexts),
    ...passages("Reference", card.references),
  ]
  const columns = () => card.outputs.map((output, k) => make("section", {}, ...texts(output, k), ...asked(output)))
  return make(
    "div",
    { className: single ? "layout single" : "layout" },
    make("div", { className: "reading" }, ...given, ...(single ? texts(card.outputs[0]) : []), guide),
    make("div", {}, ...(single ? asked(card.outputs[0]) : [make("div", { className: "outputs" }, ...columns())]), ...footer),
  )
}

export function cardView(screen, drafts, take) {
  const { card, rubric } = screen
  const draft = drafts.get(card.task)
  const started = Date.now() - 1000 * (draft?.seconds ?? 0)
  const questions = card.outputs.flatMap((output, i) =>
    rubric.map((dimension, j) => {
      const saved = card.answers[output.id]?.[dimension.name]
      const drafted = draft?.answers[output.id]?.[dimension.name]
      const asked = question(dimension, `q${i}-${j}`, drafted === undefined ? saved : drafted)
      return { ...asked, output: output.id, dimension: dimension.name, saved }
    }),
  )
  const comment = make("textarea", { rows: 1, maxLength: 2000, dir: "auto", placeholder: "Comment (optional)", ariaLabel: "Comment" })
  comment.value = draft?.comment ?? card.comment
  const problem = make("div", { className: "problem", role: "alert", textContent: screen.problem })
  const state = make("span", { role: "status" })
  const back = Object.assign(button("Back", () => leave("back")), { disabled: card.position === 0 })
  const skip = button(card.state === "open" ? "Skip" : "Next", () => leave("next"))
  const actions = make("div", { className: "actions" }, back, skip, button("Save and next", () => save("next"), "primary"))
  const heading = `Card ${card.position + 1} of ${screen.others_share ? "up to " : ""}${screen.total}`
  const element = make(
    "form",
    { tabIndex: -1, onsubmit: (event) => event.preventDefault() },
    make(
      "div",
      { className: "progress" },
      make("h1", { textContent: heading }),
      make("progress", { max: screen.total, value: screen.done, ariaLabel: "Progress" }),
      state,
    ),
    layOut(card, rubric, questions, [comment, problem, actions, make("div", { className: "keys", textContent: KEYS })]),
  )
  let current = 0
  let sending = false

  const isChanged = () => questions.some((q) => q.answer() !== q.saved) || comment.value.trim() !== card.comment
  const inView = () => {
    const answers = {}
    for (const q of questions) answers[q.output] = { ...answers[q.output], [q.dimension]: q.answer() }
    return { answers, comment: comment.value, seconds: (Date.now() - started) / 1000 }
  }
  const say = (text, tone) => Object.assign(state, { textContent: text, className: `state ${tone}` })
  const keep = () => {
    if (isChanged()) {
      drafts.set(card.task, { ...inView(), changesSaved: card.revision > 0 })
      return say(card.revision ? "Changed, not saved" : "Not saved yet", "unsaved")
    }
    drafts.remove(card.task)
    if (card.revision) say("Saved", "saved")
    else say(card.state === "skipped" ? "Skipped" : screen.saved ? "Last card saved" : "Not rated yet", "")
  }
  const moveTo = (position, scroll = true) => {
    current = Math.max(0, Math.min(position, questions.length - 1))
    questions.forEach((q, k) => q.element.classList.toggle("current", k === current))
    if (scroll) questions[current].element.scrollIntoView({ block: "nearest" })
  }
  const freeze = (frozen) => {
    sending = frozen
    for (const control of [comment, actions, ...questions.map((q) => q.element)]) control.inert = frozen
  }
  const send = (step) => {
    freeze(true)
    if (step.answers) say("Saving…", "unsaved")
    const outcome = step.answers ? "Not saved. Your answers are kept here. " : ""
    take(
      { ...step, task: card.task, revision: card.revision },
      (trouble) => {
        problem.textContent = `${outcome}${trouble} This page keeps trying.`
        keep()
      },
      (refusal) => {
        problem.textContent = outcome + refusal
        freeze(false)
        keep()
      },
    )
  }
  const save = (go) => {
    const missing = questions.filter((q) => q.answer() === undefined)
    questions.forEach((q) => q.element.classList.toggle("missing", missing.includes(q)))
    if (!missing.length) return send({ go, ...inView() })
    problem.textContent = `Still to answer: ${[...new Set(missing.map((q) => q.dimension))].join(", ")}.`
    moveTo(questions.indexOf(missing[0]))
  }
  // A change to saved answers is saved on the way out, so what the rater last saw is what counts.
  const leave = (go) => (card.revision && isChanged() ? save(go) : send({ go }))

  element.oninput = (event) => {
    keep()
    const at = questions.findIndex((q) => q.element.contains(event.target))
    if (at >= 0) moveTo(at + 1, false)
  }
  // Streamlit takes R and C as shortcuts, and cannot see that the focus is in a text box in here.
  comment.onkeydown = comment.onkeyup = comment.onkeypress = (event) => {
    event.stopPropagation()
    if (event.type === "keydown" && event.key === "Enter" && (event.ctrlKey || event.metaKey)) save("next")
  }
  const onKey = (event) => {
    const target = event.composedPath()[0]
    const typing = target.matches?.("textarea, input:not([type=radio])")
    if (sending || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase() // some layouts need Shift for digits
    const at = current
    if (questions[at].press(key)) moveTo(at + 1)
    else if (key === "enter" && !target.matches?.("button, summary, a")) save("next")
    else if (key === "s") leave("next")
    else if (key === "b" && card.position > 0) leave("back")
    else if (/^arrow(up|down)$/.test(key) && !target.matches?.(".passage")) moveTo(at + (key === "arrowup" ? -1 : 1))
    else return
    event.preventDefault()
  }
  moveTo(0, false)
  keep()
  return { element, onKey }
}
