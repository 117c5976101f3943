// Every text is set as text, never as markup.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children)
  return element
}

// Someone's own words, which may run from right to left.
export const words = (tag, text, className = "") => make(tag, { textContent: text, className, dir: "auto" })

export function button(text, act, className = "") {
  const onclick = ({ detail, target }) => {
    if (detail) target.blur() // after a click, Enter should save the card and not press this again
    if (detail < 2) act() // the second click of a double click would land on the next card
  }
  return make("button", { type: "button", textContent: text, className, onclick })
}

export const toggle = (text, act) => Object.assign(button(text, act), { ariaPressed: false })

// Tells the card that an answer is different now.
export const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }))
