// Answers stay in the browser's storage until the server has confirmed them.

// Storage may be switched off or full. The card itself still holds the answers, and says that they are not saved.
function attempt(use) {
  try {
    return use()
  } catch {
    return null
  }
}

export function draftsOf(rater) {
  const prefix = `scorelens:${rater}:`
  const get = (task) => attempt(() => JSON.parse(localStorage.getItem(prefix + task)))
  const keys = () => attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(prefix))) ?? []
  return {
    get,
    set: (task, draft) => attempt(() => localStorage.setItem(prefix + task, JSON.stringify(draft))),
    remove: (task) => attempt(() => localStorage.removeItem(prefix + task)),
    // A task whose saved answers were changed, and not saved again.
    changedTask: () => keys().map((key) => Number(key.slice(prefix.length))).find((task) => get(task)?.changesSaved),
  }
}

// Stands in for the cookie in a browser that refuses it.
export function tabName() {
  const digits = crypto.getRandomValues(new Uint8Array(43))
  const name = attempt(() => sessionStorage.scorelens) ?? [...digits].map((n) => (n % 32).toString(32)).join("")
  attempt(() => (sessionStorage.scorelens = name))
  return name
}
