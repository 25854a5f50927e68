// What keeps this run from reading something that a run with a network and the programs could read.

export const OBSTACLES = {
  offline: 'offline',
  helm: 'helm is not on the PATH',
  kustomize: 'neither kustomize nor kubectl is on the PATH',
} as const;

export type Obstacle = keyof typeof OBSTACLES;

/** Whoever passes `why` on, in whatever words, passes `cause` on with it. */
export interface WhyUnseen {
  readonly why: string;
  readonly cause?: Obstacle;
}

/** Of a look-up that failed. */
export const whyUnseen = ({ unseen, cause }: { unseen: string; cause?: Obstacle }): WhyUnseen => ({
  why: unseen,
  cause,
});

export const OFFLINE = { unseen: OBSTACLES.offline, cause: 'offline' } as const;
