import purify from 'dompurify';
import MarkdownIt from 'markdown-it';

const markdown = new MarkdownIt({ html: false }).disable('image');
const { rules } = markdown.renderer;

// A link is its words and then its address, with nothing to follow.
let address = '';
rules.link_open = (tokens, at) => {
  address = tokens[at]?.markup === 'autolink' ? '' : String(tokens[at]?.attrGet('href') ?? '');
  return '<u>';
};
rules.link_close = () => `</u>${address && ` (<code>${markdown.utils.escapeHtml(address)}</code>)`}`;

const ALLOWED_TAGS =
  'p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em strong s u table thead tbody tr th td'.split(
    ' ',
  );

export function renderMarkdown(text: string): Node | string {
  return (
    purify.sanitize(markdown.render(text), {
      ALLOWED_TAGS,
      ALLOWED_ATTR: ['start'],
      RETURN_DOM_FRAGMENT: true,
    }) ?? text
  );
}
