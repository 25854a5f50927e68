import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { app, argo, CRD, QUEUE, ROOT, repositoryOf, specOf } from '../argocd/support.ts';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import { configMap, crd, custom, deployment, fluxRepo, kustomization, object, release, yaml } from './repos.ts';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const SMALL = {
  crds: { objects: [crd('Widget')] },
  db: { objects: [custom('Widget')] },
  app: { after: ['db'] },
  hen: { after: ['egg'] },
  egg: { after: ['hen'] },
};

const claim = (name: string, spec: object) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });
/** `media` has an assumed kind, a Secret made by hand, and a StorageClass that comes stages later. */
const LATE_STORAGE = {
  base: {},
  operator: { after: ['base'] },
  storage: {
    after: ['operator'],
    objects: [object('storage.k8s.io/v1', 'StorageClass', 'fast', { provisioner: 'x' }, '')],
  },
  backups: { objects: release('snapper') },
  media: {
    objects: [
      claim('films', { storageClassName: 'fast' }),
      object('snapper.example.com/v1', 'Snapshot', 'films'),
      deployment('player', { envFrom: [{ secretRef: { name: 'licence' } }] }),
    ],
  },
  remote: { after: ['media'] },
  bystander: {},
};

describe.skipIf(!program('chromium') || !program('helm4'))('the page', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: program('chromium'), args: QUIET });
  });
  afterAll(() => browser?.close());

  /** `trouble` gathers errors, dialogs and every request but the one for the page. */
  async function open(cwd: string, colorScheme: 'light' | 'dark' = 'light') {
    const file = join(folderWith(), 'plan.html');
    writeFileSync(file, (await coldstart(['plan', '--offline', '-o', 'html'], { cwd, programs: ['helm4'] })).stdout);
    const page = await browser.newPage({ colorScheme, offline: true, viewport: { width: 1400, height: 900 } });
    const url = pathToFileURL(file).href;
    const trouble: string[] = [];
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('console', (message) => trouble.push(message.text()));
    page.on('request', (request) => request.url().split('#')[0] === url || trouble.push(request.url()));
    await page.goto(url);
    return { page, trouble };
  }
  const focused = (page: Page) => page.locator(':focus').innerText();
  const press = async (page: Page, ...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  it('marks deadlocks and races, and gives the reason and source of an edge', async () => {
    const { page, trouble } = await open(fluxRepo(SMALL));
    expect(await page.locator('.edge.deadlock').count()).toBe(2);
    const box = await page.locator('.edge.race .head').boundingBox();
    await page.mouse.click((box?.x ?? 0) - 6, (box?.y ?? 0) + (box?.height ?? 0) / 2);
    const panel = await page.locator('aside').innerText();
    expect(panel).toContain('Widget one needs the kind Widget');
    expect(panel).toMatch(/db\/objects.yaml:3[\s\S]*kind: Widget/);
    expect(trouble).toEqual([]);
  });

  it('works by keyboard alone', async () => {
    const { page, trouble } = await open(fluxRepo(SMALL));
    await press(page, 'Tab', 'Tab', 'Tab', 'Tab');
    expect(await focused(page)).toContain('flux-system');
    await press(page, '/');
    await page.keyboard.type('db/objects');
    expect(await page.locator('.unit.lit .name').allInnerTexts()).toEqual(['db']);
    await press(page, 'Enter', 'ArrowRight', 'Enter');
    expect(await page.locator('aside h2').innerText()).toBe('app');
    await press(page, 'ArrowLeft', 'ArrowLeft');
    expect(await focused(page)).toContain('crds');
    for (let tabs = 0; tabs < 20 && !(await focused(page)).includes('depends on'); tabs++) await press(page, 'Tab');
    await press(page, 'Enter');
    expect(await focused(page)).toBe('db → app');
    await press(page, 'Escape');
    expect([await page.locator('aside h2').innerText(), await focused(page)]).toEqual([
      'Overview',
      expect.stringContaining('app'),
    ]);
    expect(trouble).toEqual([]);
  });

  const pick = (page: Page, name: string) => page.locator(`.unit[title*="flux-system/${name},"]`).click();
  const litNames = (page: Page) => page.locator('.unit.lit .name').allInnerTexts();
  const heading = (page: Page) => page.locator('aside h2').innerText();

  it('holds all that `why` prints of each unit, and never says "comes up" of one with something unseen', async () => {
    const cwd = fluxRepo(LATE_STORAGE);
    const { page, trouble } = await open(cwd);
    for (const name of Object.keys(LATE_STORAGE)) {
      const { stdout } = await coldstart(['why', '--offline', '-o', 'json', `Kustomization/flux-system/${name}`], {
        cwd,
      });
      const [{ after, uses, appliedBy, unseen }] = JSON.parse(stdout).objects;
      await pick(page, name);
      const panel = await page.locator('aside').innerText();
      for (const { text } of [...after, ...uses, ...appliedBy]) expect(panel).toContain(text);
      for (const text of unseen) expect(panel).toContain(text);
      const isAssumed = after.some(({ text }) => text.includes('assumed'));
      expect(await page.locator('aside .state').innerText()).toMatch(isAssumed ? /could be seen/ : /comes up/);
    }
    await pick(page, 'media');
    expect(await page.locator('aside .need').allInnerTexts()).toEqual([
      expect.stringMatching(/^Snapshot films needs the kind Snapshot, which is assumed .*chart snapper/),
      'PersistentVolumeClaim films needs StorageClass fast from Kustomization flux-system/storage, which comes only in stage 4.',
      'Deployment player needs Secret default/licence, which a person creates.',
    ]);
    await pick(page, 'remote');
    expect(await page.locator('aside').innerText()).toContain('rests on what could not be seen in full');
    expect(trouble).toEqual([]);
  });

  it('lists and lights the whole upstream chain, and dims the rest', async () => {
    const cwd = fluxRepo(LATE_STORAGE);
    const { page } = await open(cwd);
    await pick(page, 'remote');
    const [{ units, edges }] = JSON.parse(
      (await coldstart(['plan', '--offline', '-o', 'json'], { cwd })).stdout,
    ).clusters;
    const reached = new Set([units.findIndex(({ name }) => name === 'remote')]);
    for (const id of reached) {
      for (const { from, to } of edges) if (to === id) reached.add(from);
      for (const { providers } of [...units[id].needs, ...units[id].uses])
        for (const provider of providers) reached.add(provider);
    }
    const chain = [...reached].slice(1).map((id) => units[id].name);
    expect(chain).toEqual(expect.arrayContaining(['snapper', 'storage', 'base']));
    const listed = page.locator('.section', { hasText: 'Its whole chain' }).locator('.link');
    const titles = await listed.evaluateAll((links) => links.map(({ title }) => title.split('/')[1]));
    expect(titles.sort()).toEqual(chain.toSorted());
    await page.mouse.move(0, 0);
    const dimmed = await page
      .locator('.unit')
      .evaluateAll((all) => all.filter((unit) => getComputedStyle(unit).opacity !== '1').map(({ title }) => title));
    expect(dimmed).toEqual([expect.stringContaining('bystander')]);
  });

  it('does not put siblings before each other because their parent waits for all', async () => {
    const children = ['left', 'right'].map((name) => kustomization(name, { path: `./${name}` }));
    const files = { 'left/a.yaml': yaml(configMap('a')), 'right/b.yaml': yaml(configMap('b')) };
    const { page } = await open(fluxRepo({ parent: { objects: children, spec: { wait: true } } }, files));
    await pick(page, 'left');
    expect(await litNames(page)).not.toContain('right');
    await pick(page, 'parent');
    expect(await litNames(page)).toEqual(expect.arrayContaining(['left', 'right']));
  });

  it('words each row as a whole sentence, with its own subject', async () => {
    const { page } = await open(fluxRepo(SMALL));
    const sentence = 'Kustomization flux-system/app depends on Kustomization flux-system/db.';
    for (const name of ['app', 'db']) {
      await pick(page, name);
      expect(await page.locator('aside .reason', { hasText: 'depends on' }).innerText()).toBe(`${sentence} Details`);
    }
  });

  it('keeps the ticks of the checklist, and prints it alone', async () => {
    const { page, trouble } = await open(fluxRepo(LATE_STORAGE));
    const tab = page.getByRole('button', { name: /Recovery checklist/ });
    const boxes = page.locator('.recovery input');
    await tab.click();
    await boxes.nth(1).check();
    await page.getByRole('button', { name: 'Order' }).click();
    await pick(page, 'media');
    await page.reload();
    expect(await tab.innerText()).toContain(`1 of ${await boxes.count()}`);
    expect(await boxes.nth(1).isChecked()).toBe(true);

    await page.emulateMedia({ media: 'print' });
    await page.setViewportSize({ width: 700, height: 200 });
    expect([await boxes.last().isVisible(), await page.locator('.graph').isVisible()]).toEqual([true, false]);
    // Nothing scrolls but the document, or the pages after the first would be lost.
    expect(await page.locator('.recovery').evaluate((list) => list.scrollHeight <= list.clientHeight)).toBe(true);
    await page.emulateMedia({ media: 'screen' });
    await page.setViewportSize({ width: 1400, height: 900 });

    await tab.click();
    await page.getByRole('button', { name: 'Clear the ticks' }).click();
    await page.reload();
    expect([await boxes.nth(1).isVisible(), await boxes.nth(1).isChecked()]).toEqual([true, false]);
    expect(trouble).toEqual([]);
  });

  it("finds the file at fault, and the page's own words", async () => {
    const chart = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'chart/templates/settings.yaml': yaml(object('v1', 'ConfigMap', 'settings', {}, 'late')),
    };
    const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
    const shop = release('shop', { chart: { spec: { chart: './chart', sourceRef } } })[1];
    const spaces = { objects: [object('v1', 'Namespace', 'late', {}, '')] };
    const { page } = await open(fluxRepo({ ...SMALL, spaces, apps: { objects: [shop] } }, chart));
    const found = async (query: string) => {
      await page.getByRole('searchbox').fill(query);
      return (await litNames(page)).sort();
    };
    expect(await found('chart/templates/settings.yaml')).toEqual(['shop']);
    expect(await found('gives up')).toEqual(['shop']);
    expect(await found('deadlock')).toEqual(['egg', 'hen']);
    expect(await found('no such words')).toEqual([]);
  });

  it('keeps the selection in the URL, so that Back and links work', async () => {
    const { page, trouble } = await open(fluxRepo(SMALL));
    await page.getByRole('searchbox').pressSequentially('hen');
    await pick(page, 'app');
    await page.locator('aside .reason', { hasText: 'depends on' }).click();
    const link = page.url();
    const headings = [await heading(page)];
    for (let steps = 0; steps < 3; steps++) {
      await page.goBack();
      headings.push(await heading(page));
    }
    expect(headings).toEqual(['db → app', 'app', expect.stringContaining('found'), 'Overview']);
    for (const [url, expected] of [
      [link, 'db → app'],
      [`${link.split('#')[0]}#unit=gone`, 'Overview'],
    ]) {
      await page.goto('about:blank');
      await page.goto(url);
      expect(await heading(page)).toBe(expected);
    }
    expect(trouble).toEqual([]);
  });

  it('shows names whole and large enough, and explains each badge', async () => {
    const long = 'actions-runner-controller-runners-of-the-home-cluster';
    const chain = Array.from({ length: 12 }, (_, n) => [`link-${n}`, { after: n > 0 ? [`link-${n - 1}`] : [] }]);
    const { page } = await open(fluxRepo({ ...Object.fromEntries(chain), [long]: { objects: release('shop') } }));
    const names = await page.locator('.unit').evaluateAll((all) =>
      all.map((unit) => {
        const scale = unit.getBoundingClientRect().height / unit.offsetHeight;
        return {
          isCut: unit.scrollWidth > unit.clientWidth,
          size: parseFloat(getComputedStyle(unit).fontSize) * scale,
        };
      }),
    );
    expect(names.filter(({ isCut, size }) => isCut || size < 13)).toEqual([]);
    expect(await page.locator('footer').innerText()).toMatch(/KS\s+Kustomization\s+HR\s+HelmRelease/);
  });

  it('has one card for all the findings that one edit settles, and counts the units that it does not link', async () => {
    const elements = Array.from({ length: 15 }, (_, index) => ({ name: `shop${index}` }));
    const template = { metadata: { name: '{{name}}' }, spec: specOf('{{name}}', { source: { path: 'shop' } }) };
    const { page, trouble } = await open(
      repositoryOf({
        ...ROOT,
        'apps/operator.yaml': app('operator'),
        'apps/set.yaml': argo('ApplicationSet', 'shops', { generators: [{ list: { elements } }], template }),
        'operator/crd.yaml': CRD,
        'shop/queue.yaml': QUEUE,
      }),
    );
    await page.locator('.finding > summary').click();
    expect(await page.locator('.finding').innerText()).toMatch(
      /and 14 more with the same remedy.*and 3 more units.*in the template of ApplicationSet argocd\/shops.*apps\/set.yaml/s,
    );
    expect(await page.locator('footer').innerText()).toMatch(/SET\s+ApplicationSet/);
    expect(trouble).toEqual([]);
  });

  it('shows hostile names as text', async () => {
    const name = '</script><img src=x onerror="document.title=1"><!--<script>';
    const { page, trouble } = await open(fluxRepo({ [name]: { after: [name] }, b: { after: [name] } }));
    await page.locator('.unit.fails').click();
    expect(await page.locator('aside h2').innerText()).toBe(name);
    expect(await page.locator('img').count()).toBe(0);
    expect([await page.title(), ...trouble]).toEqual(['cluster · coldstart plan']);
  });

  it('switches between clusters', async () => {
    const config = '[[cluster]]\nentry = "cluster"\n[[cluster]]\nentry = "other"\nengine = "flux"\n';
    const other = yaml(kustomization('only-here', { path: './crds' }));
    const { page } = await open(fluxRepo(SMALL, { 'coldstart.toml': config, 'other/all.yaml': other }));
    await page.getByRole('combobox').selectOption({ index: 1 });
    await page.reload();
    expect(await page.locator('.unit .name').allInnerTexts()).toEqual(['flux-system', 'only-here']);
  });

  it.each(['light', 'dark'] as const)('keeps 150 units apart and legible in %s', async (scheme) => {
    const many = Array.from({ length: 145 }, (_, n) => [`unit-${n}`, { after: n > 3 ? [`unit-${n >> 2}`, 'db'] : [] }]);
    const { page, trouble } = await open(fluxRepo({ ...SMALL, ...Object.fromEntries(many) }), scheme);
    const units = await page.locator('.unit').evaluateAll((all) =>
      all.map((unit) => {
        const { color, backgroundColor } = getComputedStyle(unit);
        return { ...unit.getBoundingClientRect().toJSON(), color, backgroundColor };
      }),
    );
    expect(units).toHaveLength(151);
    const overlapping = units.filter((a) =>
      units.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    );
    expect(overlapping).toEqual([]);
    const grey = (colour: string) => (colour.match(/\d+/g) ?? []).reduce((sum, part) => sum + Number(part), 0) / 3;
    for (const { color, backgroundColor, height } of units) {
      expect((grey(backgroundColor) - grey(color)) * (scheme === 'light' ? 1 : -1)).toBeGreaterThan(150);
      expect(height).toBeGreaterThan(19);
    }
    expect(trouble).toEqual([]);
  });
});
