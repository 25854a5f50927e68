import { RUNNERS } from '../follow.ts';
import type { Reader } from '../reader.ts';
import { ansible } from './ansible.ts';
import { helmfile } from './helmfile.ts';
import { k3s } from './k3s.ts';
import { kustomization } from './kustomization.ts';
import { program } from './program.ts';
import { readme } from './readme.ts';
import { script } from './script.ts';
import { talos } from './talos.ts';
import { taskReader } from './tasks.ts';
import { terraform } from './terraform.ts';

/** Roughly in the order in which their bootstraps run: machines first, and the engine last. */
export const READERS: readonly Reader[] = [
  terraform,
  ansible,
  talos,
  k3s,
  ...RUNNERS.map(taskReader),
  script,
  program,
  kustomization,
  helmfile,
  readme,
];
