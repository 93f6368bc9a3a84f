package androidx.annotation;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Lets the sources compile, and leaves nothing in the classes for an app to depend on. */
@Retention(RetentionPolicy.SOURCE)
public @interface Nullable {}
