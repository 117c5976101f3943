// Every text is set as text, never as markup.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

// Someone's own words, which may run from right to left.
export const words = (tag, text, className = "") => make(tag, { textContent: text, className, dir: "auto" })

// The second click of a double click would land on the next card.
export const button = (text, act, className = "") =>
  make("button", { type: "button", textContent: text, className, onclick: (event) => event.detail < 2 && act() })

export const toggle = (text, act) => Object.assign(button(text, act), { ariaPressed: false })

// Tells the card that an answer is different now.
export const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }))
