export const SCREENS = [
  { id: 'overview', label: 'Overview' },
  { id: 'doctor', label: 'Doctor' },
  { id: 'traffic', label: 'Traffic' },
  { id: 'sessions', label: 'Sessions' },
  { id: 'compare', label: 'Compare' },
  { id: 'clients', label: 'Clients' },
];
