// A conversation on one of the app's pages. It keeps the reader's place, and talks to the review beside it.

import { conversationView } from "./conversation.js"

const STEPS = { ArrowDown: 160, ArrowUp: -160 }

export function mount(holder) {
  const over = new AbortController()
  let shown = {}
  const scrollTo = (element) => {
    holder.firstChild.scrollTop += element.getBoundingClientRect().top - holder.getBoundingClientRect().top - 80
  }
  const whenMain = (act) => (event) => shown.is_main && holder.isConnected && act(event)
  const showTurn = ({ detail }) => {
    for (const turn of holder.querySelectorAll("[data-turn]")) {
      const isPointedAt = turn.classList.toggle("pointed", Number(turn.dataset.turn) === detail)
      if (isPointedAt) scrollTo(turn)
    }
  }
  const scroll = (event) => {
    if (!(event.key in STEPS) || event.composedPath()[0].closest?.("input, textarea, canvas, [role=radio], [role=dialog]")) return
    holder.firstChild.scrollTop += STEPS[event.key]
    event.preventDefault()
  }
  const point = ({ target }) => {
    if (target.matches(".number")) window.dispatchEvent(new CustomEvent("scorelens:point-at-turn", { detail: Number(target.textContent) }))
  }
  window.addEventListener("scorelens:show-turn", whenMain(showTurn), { signal: over.signal })
  document.addEventListener("keydown", whenMain(scroll), { signal: over.signal })
  holder.onclick = whenMain(point)
  return {
    open: (wanted) => {
      const isNew = wanted.content !== shown.content
      shown = wanted
      holder.style.setProperty("--height", `${wanted.height}px`)
      if (!isNew) return
      holder.replaceChildren(conversationView(wanted.turns, wanted.label, wanted.sought))
      const found = holder.querySelector("mark")
      if (found) scrollTo(found)
    },
    unmount: () => over.abort(),
  }
}
