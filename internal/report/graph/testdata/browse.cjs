// Opens a file in headless Chromium, acts on it, and prints what it shows at first and after each action.
"use strict";

const { pathToFileURL } = require("node:url");

/**
 * @typedef {{click?: string, search?: string, choose?: string}} Action
 * @typedef {{playwright: string, chromium: string, file: string, ready: string, actions: Action[]}} Job
 */

/** @returns {Record<string, unknown>} runs in the page */
function look() {
  const all = (/** @type {string} */ selector) => [...document.querySelectorAll(selector)];
  const texts = (/** @type {string} */ selector) => all(selector).map((found) => found.textContent);
  return {
    lanes: texts(".heading strong"),
    boxes: texts(".box button"),
    marked: texts(".box.marked button"),
    links: all("a").map((link) => link.getAttribute("href")),
    arrows: all("#arrows g").length,
    markedArrows: all("#arrows g.marked").length,
    text: document.body.innerText.replace(/\n+/g, "\n"),
  };
}

/**
 * @param {Job} job
 * @returns {Promise<void>}
 */
async function main(job) {
  const browser = await require(job.playwright).chromium.launch({
    executablePath: job.chromium,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
  try {
    const page = await browser.newPage({ offline: true });
    page.setDefaultTimeout(120_000);
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (/** @type {Error} */ error) => problems.push(error.message));
    page.on("console", (/** @type {{type(): string, text(): string}} */ entry) => entry.type() === "error" && problems.push(entry.text()));
    page.on("request", (/** @type {{url(): string}} */ request) => request.url().startsWith("file:") || problems.push(request.url()));
    await page.goto(pathToFileURL(job.file).href);
    await page.waitForSelector(job.ready);
    const sights = [await page.evaluate(look)];
    for (const action of job.actions) {
      if (action.click) await page.click(action.click);
      if (action.search) await page.fill("#search", action.search);
      if (action.choose) await page.selectOption("#app", action.choose);
      sights.push(await page.evaluate(look));
    }
    console.log(JSON.stringify(sights.map((sight) => ({ ...sight, problems }))));
  } finally {
    await browser.close();
  }
}

main(JSON.parse(process.argv[2]));
