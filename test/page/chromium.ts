import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { eventually } from '../support/mesh.ts';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .map((directory) => join(directory, 'chromium'))
  .find((path) => existsSync(path));

export const PHONE = { viewport: { width: 390, height: 800 } };

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((what) => `--disable-${what}`);
let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** Opens a page. The test fails if a script throws, the policy is broken, or any other server is asked for anything. */
export async function open(url: string, options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({
    executablePath: CHROMIUM,
    args: [...QUIET, '--no-first-run'],
    // Chromium does not start as root with its sandbox on.
    chromiumSandbox: process.getuid?.() !== 0,
  });
  const page = await (await browser).newPage(options);
  const faults: string[] = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Waits until there is one element for each text, and each holds its own. */
export function shows(elements: Locator, ...texts: string[]) {
  const holding = texts.map((text) => expect.stringContaining(text) as unknown);
  return eventually(async () => expect(await elements.allTextContents()).toEqual(holding));
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Waits until an element is on the screen, and nothing lies over it. */
export function isInView(element: Locator) {
  return eventually(async () => {
    const { x = -1, y = -1, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
    const atItsMiddle = `document.elementFromPoint(${x + width / 2}, ${y + height / 2})?.closest('a, .notice')?.textContent`;
    expect(await element.page().evaluate(atItsMiddle)).toBe(await element.textContent());
  });
}
