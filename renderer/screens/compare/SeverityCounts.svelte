<script lang="ts">
  import { SEVERITIES, SEVERITY_WORDS, type ChangeSeverity } from '../../../shared/changes/change';
  import { formatCount } from '../../../shared/common/format';
  import { TONES } from './choices';

  const { counts }: { counts: Record<ChangeSeverity, number> } = $props();
</script>

{#each SEVERITIES.filter((severity) => counts[severity] > 0) as severity (severity)}
  <span class="tag {TONES[severity]}">{formatCount(counts[severity])} {SEVERITY_WORDS[severity]}</span>
{:else}
  <span class="tag dim">No changes</span>
{/each}
