// Starts the file of an experiment, which has one page.
import {loadPages, Page} from "../page.js";

const [page] = Object.values(await loadPages());
new Page(page).show(document.querySelector("main"));
