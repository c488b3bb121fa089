const STATUS = {
  invalid: 400,
  'signed-out': 401,
  forbidden: 403,
  missing: 404,
  conflict: 409,
  'too-large': 413,
  'too-many': 429,
  unavailable: 503,
  'disk-full': 507,
} as const;

/** The hub's no to a request. The message is for the user, and names the cause and the next step. */
export class Refusal extends Error {
  override name = 'Refusal';
  readonly status: (typeof STATUS)[keyof typeof STATUS];

  constructor(kind: keyof typeof STATUS, message: string) {
    super(message);
    this.status = STATUS[kind];
  }
}
