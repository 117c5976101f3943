// The rating card. Answers stay in the browser, and in its storage, until the server has confirmed them.
// Every text is set as textContent, never as markup.

const CANNOT_JUDGE = "0"
const PATIENCE_MS = 8000

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

function passages(title, texts, kind = "") {
  return texts.flatMap((text, k) => [
    make("h2", { textContent: texts.length > 1 ? `${title} ${k + 1}` : title }),
    make("div", { className: `passage ${kind}`, textContent: text || "(empty)", dir: "auto", tabIndex: kind ? -1 : 0 }),
  ])
}

function drafts(key, draft) {
  try {
    if (draft === undefined) return JSON.parse(localStorage.getItem(`scorelens:${key}`))
    if (draft === null) localStorage.removeItem(`scorelens:${key}`)
    else localStorage.setItem(`scorelens:${key}`, JSON.stringify(draft))
  } catch {
    return null // storage is switched off; the card itself still holds the answers
  }
}

function question(output, dimension, name, given) {
  const anchor = make("div", { className: "anchor" })
  const ends = [dimension.anchors[0], dimension.anchors.at(-1)].map((text, k) => text.split(":")[0] || ["worst", "best"][k])
  const values = [...dimension.anchors.map((_, k) => String(k + 1)), CANNOT_JUDGE]
  const inputs = values.map((value) =>
    make("input", { type: "radio", name, value, checked: given !== undefined && String(given ?? CANNOT_JUDGE) === value }),
  )
  const labels = inputs.map((input) =>
    make("label", {}, input, make("span", { textContent: input.value === CANNOT_JUDGE ? "Cannot judge" : input.value })),
  )
  const legend = make("legend", {}, make("b", { textContent: `${dimension.name}. ` }), dimension.question)
  const element = make("fieldset", {}, legend, make("div", { className: "points" }, ...labels), anchor)
  const picked = () => inputs.find((input) => input.checked)
  const describe = (input = picked()) => {
    anchor.textContent = dimension.anchors[input?.value - 1] || `1: ${ends[0]} · ${dimension.anchors.length}: ${ends[1]}`
  }
  inputs.forEach((input) => (input.onmouseenter = () => describe(input)))
  element.onmouseleave = element.onchange = () => describe()
  describe()
  return { output: output.id, dimension: dimension.name, element, inputs, picked }
}

function layOut(data, questions, footer) {
  const single = data.outputs.length === 1
  const scales = data.rubric.flatMap((dimension) => [
    make("b", { textContent: dimension.name }),
    make("ol", {}, ...dimension.anchors.map((text) => make("li", { textContent: text }))),
  ])
  const guide = make("details", {}, make("summary", { textContent: "What each point means" }), ...scales)
  const texts = (output, k) => [
    ...passages("Context", output.contexts),
    ...passages(single ? "Output to rate" : `Output ${k + 1}`, [output.text], "output"),
  ]
  const asked = (output) => questions.filter((q) => q.output === output.id).map((q) => q.element)
  const given = [
    ...passages("Source or question", data.source ? [data.source] : []),
    ...passages("Context", data.contexts),
    ...passages("Reference", data.references),
  ]
  const columns = () => data.outputs.map((output, k) => make("section", {}, ...texts(output, k), ...asked(output)))
  return make(
    "div",
    { className: single ? "layout single" : "layout" },
    make("div", { className: "reading" }, ...given, ...(single ? texts(data.outputs[0]) : []), guide),
    make("div", {}, ...(single ? asked(data.outputs[0]) : [make("div", { className: "outputs" }, ...columns())]), ...footer),
  )
}

function build(data, send) {
  const draft = drafts(data.key) ?? { answers: data.answers, comment: data.comment, seconds: 0 }
  const started = Date.now() - 1000 * draft.seconds
  const questions = data.outputs.flatMap((output, i) =>
    data.rubric.map((dimension, j) => question(output, dimension, `q${i}-${j}`, draft.answers[output.id]?.[dimension.name])),
  )
  const comment = make("textarea", { rows: 1, maxLength: 2000, value: draft.comment, placeholder: "Comment (optional)", ariaLabel: "Comment" })
  const problem = make("div", { className: "problem", role: "alert" })
  const back = make("button", { type: "button", textContent: "Back", disabled: !data.can_go_back })
  const skip = make("button", { type: "button", textContent: data.met_before ? "Next" : "Skip" })
  const save = make("button", { type: "submit", className: "primary", textContent: "Save and next" })
  const keys = make("div", { className: "keys", textContent: "Keys: a number rates and moves on · 0 cannot judge · ↑ ↓ · Enter saves · B back · S skip" })
  const bar = make("progress", { max: data.total, value: data.done, ariaLabel: "Progress" })
  const form = make(
    "form",
    { tabIndex: -1 },
    make("div", { className: "progress" }, make("span", { role: "status", textContent: data.heading }), bar),
    layOut(data, questions, [comment, problem, make("div", { className: "actions" }, back, skip, save), keys]),
  )
  let current = 0
  let waiting = null

  const state = () => {
    const answers = {}
    for (const q of questions.filter((q) => q.picked())) {
      answers[q.output] = { ...answers[q.output], [q.dimension]: Number(q.picked().value) || null }
    }
    return { answers, comment: comment.value, seconds: (Date.now() - started) / 1000 }
  }
  const moveTo = (position, scroll = true) => {
    current = Math.max(0, Math.min(position, questions.length - 1))
    questions.forEach((q, k) => q.element.classList.toggle("current", k === current))
    if (scroll) questions[current].element.scrollIntoView({ block: "nearest" })
  }
  const settle = (message) => {
    clearTimeout(waiting)
    waiting = null
    save.textContent = "Save and next"
    problem.textContent = message
  }
  const act = (action) => {
    if (waiting) return
    const missing = action === "save" ? questions.filter((q) => !q.picked()) : []
    questions.forEach((q) => q.element.classList.toggle("missing", missing.includes(q)))
    if (missing.length) {
      problem.textContent = `Still to answer: ${[...new Set(missing.map((q) => q.dimension))].join(", ")}.`
      return moveTo(questions.indexOf(missing[0]))
    }
    if (action === "save") save.textContent = "Saving…"
    waiting = setTimeout(() => settle("Not saved yet: the server did not answer. Your answers are kept here; try again."), PATIENCE_MS)
    send({ action, task: data.task, position: data.position, sent: Date.now(), ...state() })
  }

  form.oninput = (event) => {
    drafts(data.key, state())
    const at = questions.findIndex((q) => q.inputs.includes(event.target))
    if (at >= 0) moveTo(at + 1, false)
  }
  form.onsubmit = (event) => event.preventDefault()
  // The second click of a double click would land on the next card.
  for (const [button, action] of [[back, "back"], [skip, "skip"], [save, "save"]]) {
    button.onclick = (event) => event.detail < 2 && act(action)
  }
  // Streamlit takes R and C as shortcuts, and cannot see that the focus is in a text box in here.
  comment.onkeydown = comment.onkeyup = comment.onkeypress = (event) => {
    event.stopPropagation()
    if (event.type === "keydown" && event.key === "Enter" && (event.ctrlKey || event.metaKey)) act("save")
  }
  const onKey = (event) => {
    const target = event.composedPath()[0]
    const typing = target.matches?.("textarea, input:not([type=radio])")
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    const input = questions[current].inputs.find((option) => option.value === event.key)
    const onControl = target.matches?.("button, summary, a")
    if (input) {
      const at = current
      input.click() // fires no event if it is checked already
      moveTo(at + 1)
    } else if (event.key === "Enter" && !onControl) act("save")
    else if (event.key === "s") act("skip")
    else if (event.key === "b" && data.can_go_back) act("back")
    else if (/^Arrow(Up|Down)$/.test(event.key) && !target.matches?.(".passage")) moveTo(current + (event.key === "ArrowUp" ? -1 : 1))
    else return
    event.preventDefault()
  }
  moveTo(0, false)
  return { form, settle, onKey }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const identity = JSON.stringify([data.key, data.rubric, data.answers, data.comment])
  const held = (parentElement.scorelens ??= {})
  held.send = (event) => setTriggerValue("event", event)
  if (data.saved && data.turn !== held.turn) drafts(data.saved, null)
  held.turn = data.turn
  if (!data.outputs.length) {
    held.card?.settle("")
    held.card?.form.remove()
    held.card = held.identity = undefined
    return
  }
  if (held.identity !== identity) {
    const first = !held.card
    held.card?.settle("")
    held.card?.form.remove()
    held.card = build(data, (event) => held.send(event))
    held.identity = identity
    parentElement.append(held.card.form)
    held.card.form.focus({ preventScroll: true })
    if (!first) held.card.form.scrollIntoView({ block: "nearest" }), held.card.form.firstChild.scrollIntoView({ block: "center" })
  }
  held.card.settle(data.problem)
  document.removeEventListener("keydown", held.onKey)
  const onKey = (held.onKey = held.card.onKey)
  document.addEventListener("keydown", onKey)
  return () => document.removeEventListener("keydown", onKey)
}
