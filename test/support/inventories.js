/** A tool that the doctor has nothing to say about, until `fields` spoil it. */
export const described = (name, fields) => ({
  name,
  description: `Looks up ${name} in the ledger`,
  inputSchema: { type: 'object' },
  ...fields,
});

/** A tool whose one parameter has this schema. `root` adds to the input schema. */
export const taking = (schema, root) =>
  described('refund', {
    inputSchema: {
      type: 'object',
      properties: { order: { description: 'What to pay back', ...schema } },
      ...root,
    },
  });

export const many = (count, make = described) =>
  Array.from({ length: count }, (_, index) => make(`tool_${index}`));
