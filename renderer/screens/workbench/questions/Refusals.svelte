<script lang="ts">
  const { answer }: { answer: (json: string) => void } = $props();
</script>

<button
  class="end"
  title="Tell the server that you made no choice"
  onclick={() => answer('{"action":"cancel"}')}
>
  Cancel
</button>
<button title="Tell the server that you said no" onclick={() => answer('{"action":"decline"}')}>
  Decline
</button>
