/** Plain text from Muster itself, which puts commands between backticks. Nothing else is markup. */
export function Prose({ text }: { text: string }) {
  return text
    .split(/`([^`\n]+)`/)
    .map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece));
}
