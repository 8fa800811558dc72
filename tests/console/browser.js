// Chromium on the console. With PSGATE_SCREENSHOTS set to a folder, each audit leaves its pictures there.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { after } from 'node:test';
import { chromium } from 'playwright-core';

export const markup = '<img src=x onerror=alert(1)>';

const axe = readFileSync(new URL('node_modules/axe-core/axe.min.js', import.meta.url), 'utf8');
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-background-networking'] });
after(() => browser.close());

// What the page shows now must fit a small window and a phone, and have nothing that axe-core calls serious.
async function audit(page, name) {
  await page.getByText('Loading…').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe);
  const usual = page.viewportSize();
  for (const [width, colorScheme] of [[375, 'dark'], [1024, 'light']]) {
    await page.setViewportSize({ width, height: 768 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    assert.deepEqual(serious.map(({ id, nodes }) => `${name} at ${width}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
    const overflowing = await page.evaluate(() => [document.documentElement, ...document.querySelectorAll('section, dialog')]
      .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.textContent.slice(0, 60)));
    assert.deepEqual(overflowing, [], `${name} overflows at ${width}`);
    if (process.env.PSGATE_SCREENSHOTS) await page.screenshot({ path: `${process.env.PSGATE_SCREENSHOTS}/${name}-${width}.png`, fullPage: true });
  }
  await page.setViewportSize(usual);
}

export async function open(t, gateway, address = '') {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', () => trouble.push('a script ran'));
  page.on('request', (request) => request.url().replace(/^blob:/, '').startsWith(gateway.url) || trouble.push(request.url()));
  page.on('console', (message) => message.text().includes('Content Security Policy') && trouble.push(message.text()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(gateway.url + address);
  const front = async () => (await page.locator('dialog').count() > 0 ? page.locator('dialog') : page);
  return Object.assign(page, {
    go: (name) => page.getByRole('link', { name, exact: true }).first().click(),
    push: async (name, within) => (within ?? await front()).getByRole('button', { name, exact: true }).first().click(),
    enter: (label, value) => page.getByLabel(label, { exact: true }).fill(value),
    choose: (label, value) => page.getByLabel(label, { exact: true }).selectOption(value),
    row: (words) => page.getByRole('row').filter({ hasText: words }),
    async sees(words) {
      await page.getByText(words).filter({ visible: true }).first().waitFor();
      assert.equal(await page.locator('main img, dialog img, #notice img').count(), 0);
    },
    misses: (words) => page.getByText(words).filter({ visible: true }).first().waitFor({ state: 'detached' }),
    async confirm(name) {
      await page.push(name, page.locator('dialog'));
      await page.locator('dialog').waitFor({ state: 'detached' });
    },
    async signIn(user, password) {
      await page.enter('User', user);
      await page.enter('Password', password);
      await page.push('Sign in');
    },
    async saved(label) {
      const [download] = await Promise.all([page.waitForEvent('download'), page.push(label)]);
      return text(await download.createReadStream());
    },
    audit: (name) => audit(page, name),
  });
}
