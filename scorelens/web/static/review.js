// The review beside the reader on the Outputs page. Each change goes to the server at once, in order, and is sent
// again until it arrives, so neither a quick key nor a restart loses one.

import { Refusal, sendTo } from "./connection.js"
import { button, make, toggle, words } from "./dom.js"

const TYPING_PAUSE_MS = 1000
const KEYS = "1 to 9 tick a label · 0 done and next · L new label · N note · Esc leaves a box · ↑ ↓ scroll"

let queue = Promise.resolve()
let unsaved = 0
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault())

// Streamlit has shortcuts of its own, and cannot see that the focus is in a box in here.
function keepKeys(box, onEnter) {
  box.onkeydown = box.onkeyup = box.onkeypress = (event) => {
    event.stopPropagation()
    if (event.type !== "keydown" || event.isComposing) return
    if (event.key === "Escape") box.blur()
    if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault()
      onEnter()
    }
  }
  return box
}

function progressText({ reviewed, sample, sample_left }) {
  const all = `${reviewed.toLocaleString("en")} reviewed`
  return sample ? `${all}. ${sample - sample_left} of ${sample} in the sample.` : `${all}.`
}

// `about` names the output. `goOn` opens the next one.
function panel(about, turns, browser, goOn) {
  let state = null
  let typing = null
  let noteSent = ""
  const status = make("div", { className: "status", role: "status" })
  const progress = make("div", { className: "progress" })
  const list = make("div", { className: "labels" })
  const done = toggle("No fault", () => finish())
  const names = make("datalist", { id: "label-names" })
  const newLabel = make("input", { type: "text", maxLength: 60, placeholder: "New label", ariaLabel: "New label", dir: "auto" })
  const note = make("textarea", { rows: 4, maxLength: 2000, placeholder: "Note", ariaLabel: "Note", dir: "auto" })
  const turn = make("input", { type: "number", min: 1, max: turns })
  const turnRow = make("label", { className: "turn", hidden: !turns }, "The note is about turn ", turn)
  newLabel.setAttribute("list", names.id)

  const say = (text, tone = "") => Object.assign(status, { textContent: text, className: `status ${tone}` })
  const labelRow = (label, k) => {
    const row = toggle("", () => tick(k))
    const remark = [label.by_model && "proposed by a model", label.is_unseen && "new since this review"].filter(Boolean).join(", ")
    row.append(make("kbd", { textContent: k < 9 ? k + 1 : "" }), words("span", label.name), make("small", { textContent: remark }))
    return Object.assign(row, { ariaPressed: label.is_chosen, title: label.description })
  }
  const show = (next) => {
    if (!state && !note.value) note.value = next.note
    if (!state && !turn.value) turn.value = next.turn ?? ""
    if (!state) window.dispatchEvent(new CustomEvent("scorelens:show-turn", { detail: next.turn }))
    if (next.note !== noteSent && note.value.trim() === noteSent) note.value = next.note // someone else's was added
    state = next
    noteSent = next.note
    const hasLabel = state.labels.some((label) => label.is_chosen)
    list.replaceChildren(...state.labels.map(labelRow))
    names.replaceChildren(...state.labels.map((label) => make("option", { value: label.name })))
    done.replaceChildren(make("kbd", { textContent: 0 }), make("span", { textContent: hasLabel ? "No other fault" : "No fault" }))
    done.ariaPressed = state.is_reviewed && !hasLabel && !state.note && !state.labels.some((label) => label.is_unseen)
    progress.textContent = progressText(state.progress)
    if (!unsaved) say(state.is_reviewed ? "Saved" : "Not reviewed yet", state.is_reviewed ? "saved" : "")
  }
  // A change is worked out when its turn comes, from the state that the one before it left.
  const send = (change) => {
    const weight = change ? 1 : 0
    unsaved += weight
    if (change) say("Saving…", "unsaved")
    queue = queue.then(async () => {
      const request = { ...about, seen: state?.labels.map(({ id }) => id) ?? [], ...(change?.() ?? {}) }
      const onTrouble = (trouble) => say(`${change ? "Not saved yet. " : ""}${trouble} This page keeps trying.`, "problem")
      const outcome = await sendTo("review", "labels", browser, request, onTrouble).catch((error) => error)
      unsaved -= weight
      if (outcome instanceof Error) return say(outcome instanceof Refusal ? `Not saved. ${outcome.message}` : "Not saved.", "problem")
      if ("note" in request) noteSent = request.note
      show(outcome)
    })
  }
  const tick = (k) =>
    send(() => {
      const label = state?.labels[k]
      return label ? { [label.is_chosen ? "untick" : "tick"]: label.id } : {}
    })
  const saveNote = () => {
    if (typing === null) return
    clearTimeout(typing)
    typing = null
    const written = note.value.trim()
    send(() => (written === noteSent ? {} : { note: written, before: noteSent }))
    unsaved -= 1
  }
  const saveTurn = () => {
    const number = Math.min(Math.max(Math.trunc(Number(turn.value)) || 0, 0), turns)
    turn.value = number || ""
    window.dispatchEvent(new CustomEvent("scorelens:show-turn", { detail: number }))
    send(() => ({ turn: number }))
  }
  const addLabel = () => {
    const name = newLabel.value.trim()
    newLabel.value = ""
    newLabel.blur()
    if (name) send(() => ({ new_label: name }))
  }
  const finish = () => {
    send(() => ({ confirm: true }))
    goOn()
  }

  keepKeys(newLabel, addLabel)
  keepKeys(note, () => note.blur())
  keepKeys(turn, () => turn.blur())
  note.oninput = () => {
    if (typing === null) unsaved += 1
    clearTimeout(typing)
    typing = setTimeout(saveNote, TYPING_PAUSE_MS)
    say("Saving…", "unsaved")
  }
  note.onblur = saveNote
  turn.onchange = saveTurn
  send(null)
  const adding = make("div", { className: "adding" }, newLabel, names, button("Add", addLabel))
  const keys = make("div", { className: "keys", textContent: KEYS })
  return {
    element: make("section", { ariaLabel: "Review" }, progress, status, list, adding, done, note, turnRow, keys),
    close: saveNote,
    pointAt: (number) => {
      turn.value = number
      saveTurn()
    },
    press: (key) => {
      if (/^[1-9]$/.test(key)) tick(key - 1)
      else if (key === "0") finish()
      else if (key === "l") newLabel.focus()
      else if (key === "n") note.focus()
      else return false
      return true
    },
  }
}

// Returns `open`, which shows an output, and `unmount`.
export function mount(root) {
  const over = new AbortController()
  let shown = null
  const onKey = (event) => {
    const target = event.composedPath()[0]
    const isElsewhere = target.closest?.("input:not([type=radio], [type=checkbox]), textarea, select, [role=dialog]")
    if (isElsewhere || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return
    if (!shown?.press(/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase())) return
    event.preventDefault()
    event.stopPropagation()
  }
  document.addEventListener("keydown", onKey, { signal: over.signal, capture: true })
  window.addEventListener("scorelens:point-at-turn", ({ detail }) => shown?.pointAt(detail), { signal: over.signal })
  return {
    open: ({ about, turns, browser }, goOn) => {
      const name = JSON.stringify(about)
      if (shown?.name === name) return
      shown?.close()
      shown = { ...panel(about, turns, browser, goOn), name }
      root.dataset.output = `${about.item} ${about.system}`
      root.replaceChildren(shown.element)
    },
    unmount: () => {
      shown?.close()
      over.abort()
    },
  }
}
