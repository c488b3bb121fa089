/**
 * No namespace separates the kernel's keyring, where a login keeps Kerberos tickets and some
 * credential helpers keep tokens. So a seccomp filter takes away its three system calls.
 */

/** By audit architecture, the number of `add_key`. `request_key` and `keyctl` are the next two. */
const ADD_KEY = {
  x64: [0xc000003e, 248],
  x32: [0xc000003e, 0x40000000 + 248],
  ia32: [0x40000003, 286],
  arm64: [0xc00000b7, 217],
  arm: [0x40000028, 309],
  riscv64: [0xc00000f3, 217],
} as const;

const [LOAD, IF_EQUAL, IF_ABOVE, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x25, 0x35, 0x06];
const [CALL_NUMBER, ARCHITECTURE] = [0, 4];
const [ALLOW, FAIL_WITH_ENOSYS] = [0x7fff0000, 0x00050000 + 38];

/** A classic BPF instruction. A test skips `ifTrue` or `ifFalse` of those that follow. */
const instruction = (code: number, value: number, ifTrue = 0, ifFalse = 0): Buffer =>
  Buffer.concat([
    new Uint8Array(Uint16Array.of(code).buffer),
    Uint8Array.of(ifTrue, ifFalse),
    new Uint8Array(Uint32Array.of(value).buffer),
  ]);

export const NO_KEYRING: Buffer = Buffer.concat([
  ...Object.values(ADD_KEY).flatMap(([architecture, first]) => [
    instruction(LOAD, ARCHITECTURE),
    instruction(IF_EQUAL, architecture, 0, 4),
    instruction(LOAD, CALL_NUMBER),
    instruction(IF_AT_LEAST, first, 0, 2),
    instruction(IF_ABOVE, first + 2, 1, 0),
    instruction(RETURN, FAIL_WITH_ENOSYS),
  ]),
  instruction(RETURN, ALLOW),
]);
