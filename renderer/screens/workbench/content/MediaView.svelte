<script lang="ts">
  import { load } from '../../../common/load.svelte';
  import { dataUrlOf } from '../../../common/save-file';
  import { bytesOf, type Payload } from './payload';

  const { payload, kind }: { payload: Payload; kind: string } = $props();
  let broken = $state<string>();

  /** A data URL has no origin, so an SVG stays powerless even if it is opened in a tab of its own. */
  const svgUrl = (bytes: Blob) => dataUrlOf(new Blob([bytes], { type: 'image/svg+xml' }));

  const data = load(() =>
    bytesOf(payload).then<Blob | string>((bytes) =>
      payload.mimeType === 'image/svg+xml' ? svgUrl(bytes) : bytes,
    ),
  );
  let src = $state<string>();
  const onerror = () => (broken = src);
  // The URL is made in an effect, so that it is always revoked.
  $effect(() => {
    const url = (src = data.value instanceof Blob ? URL.createObjectURL(data.value) : data.value);
    return () => url && URL.revokeObjectURL(url);
  });
</script>

{#if data.error}
  <p class="failing">{data.error}</p>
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
