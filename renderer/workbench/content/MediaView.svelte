<script lang="ts">
  import { load } from '../../common/load.svelte';
  import { bytesOf, type Payload } from './payload';

  const { payload, kind }: { payload: Payload; kind: string } = $props();
  let broken = $state<string>();

  /** A data URL has no origin, so an SVG stays powerless even if it is opened in a tab of its own. */
  const svgUrl = (bytes: Blob) =>
    new Promise<string>((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result as string);
      reader.readAsDataURL(new Blob([bytes], { type: 'image/svg+xml' }));
    });

  const url = load(() => {
    const toUrl = payload.mimeType === 'image/svg+xml' ? svgUrl : URL.createObjectURL;
    return bytesOf(payload).then<string>(toUrl);
  });
  const src = $derived(url.value);
  const onerror = () => (broken = src);
  $effect(() => {
    const shown = src;
    return () => shown && URL.revokeObjectURL(shown);
  });
</script>

{#if url.error}
  <p class="failing">{url.error}</p>
{:else if !src}
  <progress aria-label="Loading"></progress>
{:else if broken === src}
  <p class="warning">Its data cannot be shown as {payload.mimeType}.</p>
{:else if kind === 'image'}
  <img {src} alt="From the server, {payload.mimeType}" decoding="async" {onerror} />
{:else if kind === 'audio'}
  <audio {src} controls {onerror}></audio>
{:else}
  <!-- svelte-ignore a11y_media_has_caption (a server sends none) -->
  <video {src} controls {onerror}></video>
{/if}

<style>
  img,
  video {
    justify-self: start;
    max-width: 100%;
    max-height: 60vh;
    background: repeating-conic-gradient(#8883 0 25%, transparent 0 50%) 0 0 / 16px 16px;
  }
</style>
