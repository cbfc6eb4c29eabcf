const ALLOWED_TAGS =
  'p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em strong s u table thead tbody tr th td'.split(
    ' ',
  );

/** The libraries are loaded on first use, to keep them out of the window's start. */
export async function renderMarkdown(text: string): Promise<Node | string> {
  const [{ default: MarkdownIt }, { default: purify }] = await Promise.all([
    import('markdown-it'),
    import('dompurify'),
  ]);
  const markdown = new MarkdownIt({ html: false }).disable('image');
  const { rules } = markdown.renderer;

  // A link is shown as its text and its address, and cannot be clicked.
  let address = '';
  rules.link_open = (tokens, at) => {
    address = tokens[at]?.markup === 'autolink' ? '' : String(tokens[at]?.attrGet('href') ?? '');
    return '<u>';
  };
  rules.link_close = () => `</u>${address && ` (<code>${markdown.utils.escapeHtml(address)}</code>)`}`;

  const html = markdown.render(text);
  return purify.sanitize(html, { ALLOWED_TAGS, ALLOWED_ATTR: ['start'], RETURN_DOM_FRAGMENT: true }) ?? text;
}
