// The page behind a rater's link.

import { mount } from "./rating.js"
import { tabName } from "./storage.js"

mount(document.querySelector("main"), location.search, tabName())
