import type { ServerRef } from '../../../shared/servers/reference';
import type { Ask } from '../../../shared/workbench/api';
import { readForm, writeForm } from '../../../shared/workbench/form';
import { deck } from '../../state/deck.svelte';
import { go } from '../../state/route.svelte';
import { requestFor } from './request.svelte';

const TABS = { 'tools/call': 'tools', 'resources/read': 'resources', 'prompts/get': 'prompts' };

export function fillDraft(ref: ServerRef, ask: Ask): void {
  const value = readForm(ask.arguments);
  requestFor(ref, ask.method, ask.name).arguments = value ? writeForm(value) : ask.arguments;
}

/** Opens the item with its draft filled. Nothing is sent. */
export function editAndResend(ref: Extract<ServerRef, { instance: string }>, ask: Ask): void {
  // Drafts are kept by the overview's key, which outlasts a session.
  const instance = deck.state?.instances.find(({ id }) => id === ref.instance)?.key ?? ref.instance;
  fillDraft({ instance }, ask);
  go('instance', instance, TABS[ask.method], ask.name);
}

/** Shows the resource that an answer links to. */
export function openResource(ref: ServerRef, uri: string): void {
  if ('instance' in ref) go('instance', ref.instance, 'resources', uri);
}
