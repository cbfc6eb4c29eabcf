<script lang="ts">
  import type { Snippet } from 'svelte';
  import { messageOf } from '../../shared/common/errors';
  import { deck } from '../state/deck.svelte';
  import { rememberFocus } from './focus';

  interface Props {
    title: string;
    children: Snippet;
    /** Left out by a dialog that only shows something. */
    confirm?: string;
    cancel?: string;
    disabled?: boolean;
    /** Shown while no action has failed. */
    problem?: string;
    /** Why the last action failed. */
    error?: string;
    isBusy?: boolean;
    /** Otherwise it closes once an action has succeeded. */
    staysOpen?: boolean;
    onconfirm?: () => unknown;
    onclose: () => void;
  }

  let {
    title,
    children,
    confirm,
    cancel = 'Cancel',
    disabled,
    problem,
    error = $bindable(),
    isBusy = $bindable(false),
    staysOpen = false,
    onconfirm,
    onclose,
  }: Props = $props();
  let element: HTMLDialogElement | null;

  /** A dialog that is removed, and not closed, does not give the focus back by itself. */
  function show(dialog: HTMLDialogElement) {
    const returnFocus = rememberFocus();
    dialog.showModal();
    return returnFocus;
  }

  /** One at a time. If the user has left meanwhile, a failure is shown on the screen and nothing is closed. */
  export async function act(action: () => unknown): Promise<void> {
    if (isBusy) return;
    [isBusy, error] = [true, undefined];
    try {
      await action();
      if (element?.isConnected && !staysOpen) onclose();
    } catch (thrown) {
      if (element?.isConnected) error = messageOf(thrown);
      else deck.error = messageOf(thrown);
    }
    if (element?.isConnected) isBusy = false;
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (onconfirm) void act(onconfirm);
  }
</script>

<dialog bind:this={element} aria-label={title} {onclose} {@attach show}>
  <form class="column" {onsubmit}>
    <h2>{title}</h2>
    <div class="pane scroll">{@render children()}</div>
    <div class="bar">
      <p class="failing prose" role="alert">{error ?? problem}</p>
      <button class="end" type="button" onclick={onclose}>{cancel}</button>
      <!-- A button that is really disabled loses the focus. -->
      {#if confirm}<button class="main" {disabled} aria-disabled={isBusy}>{confirm}</button>{/if}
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
