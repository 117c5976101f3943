// The review beside the reader on the Outputs page. Each change goes to the server at once, in order, and is sent
// again until it arrives, so neither a quick key nor a restart loses one.

import { Refusal, sendTo } from "./connection.js"
import { button, make, toggle, words } from "./dom.js"

const NOTE_EVERY_MS = 1000
const MOVE_PATIENCE_MS = 5000
const MOVES = { k: 0, j: 1, 0: 1 } // the place of each key's button under the list
const KEYS = "1 to 9 tick a label · 0 done and next · L new label · N note · Esc leaves a box · ↑ ↓ scroll"

let queue = Promise.resolve()
let unsaved = 0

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
  const next = sample_left ? "" : " Its rates are under Labels."
  return sample ? `${all}. ${sample - sample_left} of ${sample} in the sample.${next}` : `${all}.`
}

// `about` names the output. `onDone` is called when it is finished with a click.
function panel(about, turns, browser, onDone) {
  let state = null
  let typing = null
  let noteSent = ""
  const status = make("div", { className: "status", role: "status" })
  const progress = make("div", { className: "progress" })
  const list = make("div", { className: "labels" })
  const done = toggle("No fault", onDone)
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
    if (!state) note.value = [next.note, note.value].filter(Boolean).join("\n") // typing may have begun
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

  keepKeys(newLabel, addLabel)
  keepKeys(note, () => note.blur())
  keepKeys(turn, () => turn.blur())
  note.oninput = () => {
    if (typing === null) unsaved += 1
    typing ??= setTimeout(saveNote, NOTE_EVERY_MS)
    say("Saving…", "unsaved")
  }
  note.onblur = saveNote
  turn.onchange = saveTurn
  send(null)
  const adding = make("div", { className: "adding" }, newLabel, names, button("Add", addLabel))
  const keys = make("div", { className: "keys", textContent: KEYS })
  return {
    element: make("section", { ariaLabel: "Review" }, progress, status, list, adding, done, note, turnRow, keys),
    saveNote,
    warn: (text) => say(text, "problem"),
    // Types a key that was held back into the box that has the focus, if one has.
    type: (key) => {
      const box = [note, newLabel].find((one) => one.matches(":focus"))
      if (box && key.length === 1) box.value += key
      if (box && key === "Backspace") box.value = box.value.slice(0, -1)
      box?.dispatchEvent(key === "Enter" || key === "Escape" ? new KeyboardEvent("keydown", { key }) : new Event("input"))
      return Boolean(box)
    },
    pointAt: (number) => {
      turn.value = number
      saveTurn()
    },
    press: (key) => {
      if (/^[1-9]$/.test(key)) tick(key - 1)
      else if (key === "0") send(() => ({ confirm: true }))
      else if (key === "l") newLabel.focus()
      else if (key === "n") note.focus()
      else return key in MOVES
      return true
    },
  }
}

const isTyping = (target) =>
  target.closest?.("input:not([type=radio], [type=checkbox], [aria-expanded=false]), textarea, select, [role=dialog]")

// Returns `open`, which shows an output, and `unmount`. While the next output is on its way, keys are held back for it.
export function mount(root) {
  const over = new AbortController()
  let shown = null
  let held = null
  let patience = null
  const giveUp = () => {
    shown.warn(`The next output did not open.${held.length ? " The keys that you pressed since then were ignored." : ""}`)
    held = null
  }
  const move = (key) => {
    const target = document.querySelectorAll(".st-key-stepping button")[MOVES[key]]
    if (!target || target.disabled) return
    held = []
    patience = setTimeout(giveUp, MOVE_PATIENCE_MS)
    target.click()
  }
  const press = (key) => {
    if (held) return held.push(key)
    const name = key.toLowerCase()
    if (shown.type(key) || !shown.press(name)) return false
    if (name in MOVES) move(name)
    return true
  }
  const onKey = (event) => {
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey
    if (!shown || isTyping(event.composedPath()[0]) || hasModifier || (event.repeat && !/^[jk]$/.test(event.key))) return
    const digit = !held && /^Digit(\d)$/.exec(event.code)?.[1]
    if (!(event.repeat && held) && !press(digit || event.key)) return
    event.preventDefault()
    event.stopPropagation()
  }
  const beforeUnload = (event) => {
    shown?.saveNote()
    if (unsaved) event.preventDefault()
  }
  window.addEventListener("keydown", onKey, { signal: over.signal, capture: true })
  window.addEventListener("beforeunload", beforeUnload, { signal: over.signal })
  window.addEventListener("scorelens:point-at-turn", ({ detail }) => shown?.pointAt(detail), { signal: over.signal })
  return {
    open: ({ about, turns, browser }) => {
      const name = JSON.stringify(about)
      if (shown?.name === name) return
      shown?.saveNote()
      shown = { ...panel(about, turns, browser, () => press("0")), name }
      root.dataset.output = `${about.item} ${about.system}`
      root.replaceChildren(shown.element)
      const keys = held ?? []
      clearTimeout(patience)
      held = null
      keys.forEach(press)
    },
    unmount: () => {
      shown?.saveNote()
      clearTimeout(patience)
      over.abort()
    },
  }
}
