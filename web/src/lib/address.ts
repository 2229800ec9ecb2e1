/** An address with its values escaped: address`/bots/${id}`. */
export const address = (parts: TemplateStringsArray, ...values: (string | number)[]) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));
