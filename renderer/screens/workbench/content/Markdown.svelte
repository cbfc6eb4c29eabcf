<script lang="ts">
  import { load } from '../../../common/load.svelte';

  const ALLOWED_TAGS =
    'p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em strong s u table thead tbody tr th td'.split(
      ' ',
    );

  /** The libraries are loaded on first use, to keep them out of the window's start. */
  async function renderMarkdown(text: string): Promise<Node | string> {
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
    return (
      purify.sanitize(html, { ALLOWED_TAGS, ALLOWED_ATTR: ['start'], RETURN_DOM_FRAGMENT: true }) ?? text
    );
  }

  const { text }: { text: string } = $props();
  const rendered = load(() => renderMarkdown(text));
</script>

<div
  class="stack"
  {@attach (element) => element.replaceChildren(rendered.value ?? rendered.error ?? '')}
></div>

<style>
  div {
    gap: 8px;
    overflow-wrap: anywhere;
  }

  div :global {
    :is(h1, h2, h3) {
      color: inherit;
      font-weight: 600;
    }

    h2 {
      font-size: 15px;
    }

    :is(ul, ol) {
      padding-left: 22px;
    }

    :is(pre, blockquote) {
      padding-left: 10px;
      border-left: 2px solid var(--line);
    }
  }
</style>
