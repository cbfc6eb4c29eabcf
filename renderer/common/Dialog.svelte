<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    children: Snippet;
    confirm: string;
    cancel?: string;
    disabled?: boolean;
    error?: string;
    onconfirm: () => unknown;
    onclose: () => void;
  }

  const {
    title,
    children,
    confirm,
    cancel = 'Cancel',
    disabled,
    error,
    onconfirm,
    onclose,
  }: Props = $props();

  /** A dialog that is removed, and not closed, does not give the focus back by itself. */
  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    return () => opener?.focus();
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    onconfirm();
  }
</script>

<dialog aria-label={title} {onclose} {@attach show}>
  <form class="column" {onsubmit}>
    <h2>{title}</h2>
    <div class="pane scroll">{@render children()}</div>
    <div class="bar">
      <p class="failing prose" role="alert">{error}</p>
      <button class="end" type="button" onclick={onclose}>{cancel}</button>
      <button class="main" {disabled}>{confirm}</button>
    </div>
  </form>
</dialog>

<style>
  dialog {
    width: 640px;
    margin: 8vh auto auto;
    padding: 0;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--bg);
    color: inherit;
  }

  dialog::backdrop {
    background: #0008;
  }

  form {
    max-height: 84vh;
  }

  h2 {
    padding: 14px 16px 0;
    font-size: 15px;
  }

  .scroll {
    flex: auto;
  }

  .bar {
    border-top: 1px solid var(--line);
  }
</style>
