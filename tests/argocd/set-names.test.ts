import { describe, expect, test } from 'vitest';
import { argo, check, type Files, REPO, SETTINGS, specOf } from './support.ts';

describe.each([
  ['Go templates', true, '.'],
  ['plain templates', false, ''],
])('a set with %s whose files give no valid name', (_, goTemplate, dot) => {
  const setOf = (key: string): Files => ({
    'bootstrap/set.yaml': argo('ApplicationSet', 'teams', {
      goTemplate,
      generators: [{ git: { repoURL: REPO, revision: 'main', files: [{ path: 'teams/*.yaml' }] } }],
      template: { metadata: { name: `{{${dot}${key}}}` }, spec: specOf(`{{${dot}team}}`) },
    }),
    'teams/blue.yaml': { title: 'blue' },
    'teams/red.yaml': { team: 'red' },
    'red/settings.yaml': SETTINGS,
  });

  test('names the one file at fault, and generates the rest', async () => {
    const { findings, clusters } = await check(setOf('team'));
    expect(findings).toMatchObject([
      {
        severity: 'error',
        message: 'ApplicationSet argocd/teams cannot generate the Application for teams/blue.yaml',
        related: [{ location: { file: 'teams/blue.yaml' } }],
      },
    ]);
    expect(clusters[0]?.unitNames).toContain('Application argocd/red');
  });

  test('blames the template if no file does', async () => {
    expect((await check(setOf('taem'))).findings).toMatchObject([
      {
        message: 'ApplicationSet argocd/teams cannot generate its Applications',
        location: { file: 'bootstrap/set.yaml' },
      },
    ]);
  });
});
